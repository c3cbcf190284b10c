// Each component's log-density is a quadratic in y. The first is summed in closed form, and the
// second enters through the log-odds between them, which a GLM function handles in one call.
data {
  int rows;
  vector[rows] y;
}
transformed data {
  matrix[rows, 2] powers = append_col(y, square(y));
  vector[3] sums = [rows, sum(y), dot_self(y)]';
  array[rows] int zeros = zeros_int_array(rows);
}
parameters {
  ordered[2] mu;
  vector<lower=0>[2] sigma;
  real<lower=0, upper=1> theta;
}
model {
  vector[2] square_term = -0.5 * inv_square(sigma);
  vector[2] linear_term = -2 * mu .* square_term;
  vector[2] constant = log([theta, 1 - theta]' ./ sigma) - 0.5 * mu .* linear_term;
  vector[2] slopes = [linear_term[2] - linear_term[1], square_term[2] - square_term[1]]';
  target += dot_product(sums, [constant[1], linear_term[1], square_term[1]]);
  target += -bernoulli_logit_glm_lupmf(zeros | powers, constant[2] - constant[1], slopes);
  mu ~ normal(0, 2);
  sigma ~ normal(0, 2);
  theta ~ beta(5, 5);
}
