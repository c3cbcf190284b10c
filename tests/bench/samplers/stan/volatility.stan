// Returns whose log-variance follows an autoregression, with a latent shock per day.
data {
  int rows;
  vector[rows] y;
}
parameters {
  real mu;
  real<lower=0, upper=1> phi;
  real<lower=0> sigma;
  vector[rows] shock;
}
model {
  vector[rows] level = sigma * shock;
  level[1] /= sqrt(1 - square(phi));
  for (t in 2:rows) level[t] = fma(phi, level[t - 1], level[t]);
  mu ~ normal(0, 5);
  phi ~ beta(10, 2);
  sigma ~ std_normal();
  shock ~ std_normal();
  y ~ normal(0, exp(0.5 * (mu + level)));
}
