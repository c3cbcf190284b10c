// The regression of docs/models.md, with the same coordinates and priors, over cells of
// rows that share their covariates and their piece of time.
data {
  int daily;  // Geometric, with no pooling, if so; otherwise Poisson.
  int cells, terms, pieces, levels;
  matrix[cells, terms] x;
  array[cells] int events, exposure, piece, level;
  real crude_level;
  vector[pieces] piece_weights;
  vector[pieces - 1] step_scales;
  vector[levels] level_events;
}
transformed data {
  vector[levels] shares = level_events / sum(level_events);
  matrix[cells, terms + 1] x_and_offset = append_col(x, log(to_vector(exposure)));
}
parameters {
  vector[pieces] alpha;
  vector[terms] beta;
  array[levels > 0] real<lower=0> tau;
  vector[levels] z;
}
model {
  real mean_effect = 0;
  if (levels > 0) {
    vector[levels] shrinkage = inv(1 + square(tau[1]) * level_events);
    vector[levels] y = tau[1] * (sqrt(shrinkage) .* z);
    real r = dot_product(shares, shrinkage);
    real mean_y = dot_product(shares, y);
    real slack = inv_sqrt(1 + square(tau[1] / 2.5) / levels);
    mean_effect = slack * mean_y / sqrt(r);
    vector[levels] u = y + (1 - shrinkage) * (mean_y / (r + sqrt(r)))
                       + (mean_effect - mean_y / sqrt(r));
    tau ~ student_t(4, 0, 1);
    u ~ normal(0, tau[1]);
    target += levels * log(tau[1]) + 0.5 * (sum(log(shrinkage)) - log(r)) + log(slack);
    events ~ poisson_log_glm(x_and_offset, (alpha - mean_effect)[piece] + u[level],
                             append_row(beta, 1));
  } else if (daily) {
    events ~ binomial_logit_glm(exposure, x, alpha[piece], beta);
  } else if (pieces > 1) {
    events ~ poisson_log_glm(x_and_offset, alpha[piece], append_row(beta, 1));
  } else {
    events ~ poisson_log_glm(x_and_offset, alpha[1], append_row(beta, 1));
  }
  dot_product(piece_weights, alpha) - mean_effect ~ normal(crude_level, 2.5);
  tail(alpha, pieces - 1) - head(alpha, pieces - 1) ~ student_t(4, 0, step_scales);
  beta ~ normal(0, 2.5);
}
