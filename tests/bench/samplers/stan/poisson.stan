// The Poisson model, collapsed to each group's totals.
data {
  int groups;
  array[groups] int events;
  vector[groups] exposure;
}
parameters {
  vector<lower=0>[groups] lambda;
}
model {
  lambda ~ exponential(10);
  events ~ poisson(lambda .* exposure);
}
