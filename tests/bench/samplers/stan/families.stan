// Each baseline of docs/models.md, for right-censored rows with the events first. Covariates are
// standardised, and times are in units of a typical one.
data {
  int family;  // In the order of bcat_baseline_name(), from 1.
  int rows, events, terms, weights;
  matrix[rows, terms] x;
  vector[rows] time;
  real crude_level;
  vector[weights] shares;
  vector[weights - 1] step_scales;
  // Of pieces: where each row ends, and how far into it.
  array[family == 1 ? rows : 0] int piece;
  vector[family == 1 ? rows : 0] into;
  vector[family == 1 ? weights - 1 : 0] widths;
  // Of a spline: its functions at each event, and their integrals.
  matrix[family == 2 ? events : 0, weights] heights;
  matrix[family == 2 ? rows : 0, weights] areas;
}
transformed data {
  vector[rows] log_time = log(time);
  vector[terms] event_sums = x[:events]' * rep_vector(1, events);
  real log_time_sum = sum(log_time[:events]);
  vector[weights] piece_events = rep_vector(0, weights);
  for (i in 1:(family == 1 ? events : 0)) piece_events[piece[i]] += 1;
}
parameters {
  vector[weights] alpha;
  array[family > 3] real s;  // The log of the shape or sigma; Gompertz's shape itself.
  vector[terms] beta;
}
model {
  dot_product(shares, alpha) ~ normal(family == 5 || family == 6 ? 0 : crude_level, 2.5);
  tail(alpha, weights - 1) - head(alpha, weights - 1) ~ student_t(4, 0, step_scales);
  s ~ normal(0, family == 7 ? 10 : 2);
  beta ~ normal(0, family == 4 ? 10 : 2.5);
  vector[rows] eta = x * beta;
  real linear = dot_product(event_sums, beta);
  if (family == 1) {
    vector[weights] rate = exp(alpha);
    vector[weights] before = cumulative_sum(append_row(0, head(rate, weights - 1) .* widths));
    target += linear + dot_product(piece_events, alpha)
              - dot_product(exp(eta), before[piece] + rate[piece] .* into);
  } else if (family == 2) {
    vector[weights] rate = exp(alpha);
    target += linear + sum(log(heights * rate)) - dot_product(exp(eta), areas * rate);
  } else if (family == 3) {
    target += linear + events * alpha[1] - exp(alpha[1]) * dot_product(exp(eta), time);
  } else if (family == 4) {
    real shape = exp(s[1]);
    target += linear + events * (alpha[1] + s[1]) + shape * log_time_sum
              - exp(alpha[1]) * sum(exp(eta + shape * log_time));
  } else if (family == 5) {
    real sigma = exp(s[1]);
    target += normal_lupdf(log_time[:events] - eta[:events] | alpha[1], sigma)
              + normal_lcdf(eta[events + 1:] - log_time[events + 1:] | -alpha[1], sigma);
  } else if (family == 6) {
    real scale = exp(-s[1]);
    target += logistic_lupdf(log_time[:events] - eta[:events] | alpha[1], scale)
              + logistic_lccdf(log_time[events + 1:] - eta[events + 1:] | alpha[1], scale);
  } else {
    target += linear + events * alpha[1] + s[1] * sum(time[:events])
              - exp(alpha[1]) / s[1] * dot_product(exp(eta), expm1(s[1] * time));
  }
}
