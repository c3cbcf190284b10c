// Each latent wait is a function of p and a standard normal z, and given those the density is the
// collapsed geometric one. The waits themselves are not computed.
data {
  int groups, latents;
  array[groups] int events, exposure;
}
parameters {
  vector<lower=0, upper=1>[groups] p;
  vector[latents] z;
}
model {
  p ~ beta(1, 10);
  events ~ binomial(exposure, p);
  target += -0.5 * dot_self(z);
}
