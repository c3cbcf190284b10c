// Two posteriors that NUTS cannot sample, and whose fits should be flagged.
data {
  int dimension, funnel;
}
parameters {
  vector[dimension] x;
}
model {
  if (funnel) {
    x[1] ~ normal(0, 3);
    x[2:] ~ normal(0, exp(x[1] / 2));
  } else {
    target += log_sum_exp(normal_lupdf(x | -6, 1), normal_lupdf(x | 6, 1));
  }
}
