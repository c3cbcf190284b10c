data {
  int rows, groups;
  vector[rows] days;
  array[rows] int event, group;
}
parameters {
  vector<lower=0>[groups] lambda;
}
model {
  lambda ~ exponential(10);
  event ~ poisson(lambda[group] .* days);
}
