// The geometric model as one first writes it: a statement per row.
data {
  int rows, groups;
  array[rows] int days, event, group;
}
parameters {
  vector<lower=0, upper=1>[groups] p;
}
model {
  p ~ beta(1, 10);
  for (i in 1:rows) {
    real chance = p[group[i]];
    if (event[i]) target += log(chance) + (days[i] - 1) * log1m(chance);
    else target += days[i] * log1m(chance);
  }
}
