data {
  vector[8] y, sigma;
}
parameters {
  vector[8] z;
  real mu;
  real<lower=0> tau;
}
model {
  z ~ std_normal();
  mu ~ normal(0, 5);
  tau ~ cauchy(0, 5);
  y ~ normal(fma(tau, z, mu), sigma);
}
