// A linear regression from the QR decomposition of its design, so that no cost grows with rows.
data {
  int rows, terms;
  matrix[terms, terms] root;
  vector[terms] rotated_y;
  real fit_squares;
  int normal_terms;  // The first so many have normal priors.
  vector[normal_terms] prior_mean, prior_sd;
  int student_intercept;  // If so, it is the last term.
  real sigma_freedom, sigma_scale;  // Normal with no freedom, and flat with no scale.
}
parameters {
  vector[terms] beta;
  real<lower=0> sigma;
}
model {
  target += -0.5 * (fit_squares + squared_distance(root * beta, rotated_y)) * inv_square(sigma)
            - rows * log(sigma);
  if (normal_terms == terms) beta ~ normal(prior_mean, prior_sd);
  else if (normal_terms > 0) head(beta, normal_terms) ~ normal(prior_mean, prior_sd);
  if (student_intercept) beta[terms] ~ student_t(3, 8, 10);
  if (sigma_freedom > 0) sigma ~ student_t(sigma_freedom, 0, sigma_scale);
  else if (sigma_scale > 0) sigma ~ normal(0, sigma_scale);
}
