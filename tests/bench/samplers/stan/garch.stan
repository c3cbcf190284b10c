data {
  int rows;
  vector[rows] y;
}
parameters {
  real mu;
  real<lower=0> alpha0;
  real<lower=0, upper=1> alpha1;
  real<lower=0, upper=1 - alpha1> beta1;
}
model {
  vector[rows] shock = fma(alpha1, square(y - mu), alpha0);
  vector[rows] variances;
  variances[1] = 0.25;
  for (t in 2:rows) variances[t] = fma(beta1, variances[t - 1], shock[t - 1]);
  y ~ normal(mu, sqrt(variances));
}
