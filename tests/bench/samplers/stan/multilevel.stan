// Intercepts and slopes that vary by group, not centred.
data {
  int rows, groups;
  array[rows] int group;
  vector[rows] x, y;
}
parameters {
  vector[2] mu;
  vector<lower=0>[2] tau;
  real<lower=0> sigma;
  vector[groups] z_intercept, z_slope;
}
model {
  vector[groups] intercept = mu[1] + tau[1] * z_intercept;
  vector[groups] slope = mu[2] + tau[2] * z_slope;
  mu ~ normal(0, 10);
  tau ~ std_normal();
  sigma ~ std_normal();
  z_intercept ~ std_normal();
  z_slope ~ std_normal();
  y ~ normal(intercept[group] + slope[group] .* x, sigma);
}
