// The geometric model, collapsed to each group's totals.
data {
  int groups;
  array[groups] int events, exposure;
}
parameters {
  vector<lower=0, upper=1>[groups] p;
}
model {
  p ~ beta(1, 10);
  events ~ binomial(exposure, p);
}
