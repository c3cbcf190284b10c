data {
  int rows, terms;
  matrix[rows, terms] x;
  array[rows] int y;
}
parameters {
  real alpha;
  vector[terms] beta;
}
model {
  alpha ~ normal(0, 10);
  beta ~ normal(0, 2.5);
  y ~ bernoulli_logit_glm(x, alpha, beta);
}
