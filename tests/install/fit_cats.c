/* A program that knows only the installed library. It fits the Austin cats, and compares the black
 * cats' daily chance of adoption with its closed form. */
#include <bayescat/bayescat.h>
#include <stdio.h>
#include <string.h>

#if BCAT_VERSION_MAJOR == 0 && BCAT_VERSION_MINOR < 2
#error "The headers lack their version"
#endif

/* The headers, the library and, where the build passes it on, the package have one version. */
static bool versions_agree(void)
{
    char parts[32];
    snprintf(parts, sizeof parts, "%d.%d.%d", BCAT_VERSION_MAJOR, BCAT_VERSION_MINOR,
             BCAT_VERSION_PATCH);
#ifdef PACKAGE_VERSION
    if (strcmp(parts, PACKAGE_VERSION) != 0)
        return false;
#endif
    return strcmp(parts, BCAT_VERSION) == 0 && strcmp(parts, bcat_version()) == 0;
}

int main(int argc, char **argv)
{
    bcat_error err = {BCAT_ERR_ARGUMENT, "usage: fit_cats FILE"};
    bcat_table *cats = NULL;
    bcat_roles *roles = NULL;
    bcat_dataset *data = NULL;
    bcat_model *model = NULL;
    bcat_fit *fit = NULL;
    size_t black;
    if (!versions_agree()) {
        fputs("The versions in core.h and meson.build differ\n", stderr);
        return 1;
    }
    if (argc != 2 || bcat_table_read_csv(argv[1], &cats, &err) ||
        bcat_roles_new("days_to_event", "out_event", "Adoption", &roles, &err) ||
        bcat_roles_set_group(roles, "color", "Black", &err) ||
        bcat_dataset_new(cats, roles, &data, &err) ||
        bcat_model_new(data, BCAT_CODING_GEOMETRIC, NULL, &model, &err) ||
        bcat_fit_sample(model, 1, NULL, &fit, &err) ||
        bcat_draws_find(bcat_fit_draws(fit), "p[Black]", &black, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }

    const bcat_draws *draws = bcat_fit_draws(fit);
    size_t count = bcat_draws_chains(draws) * bcat_draws_length(draws);
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += bcat_draws_values(draws, black)[i] / (double)count;
    /* 1,445 adoptions in 83,202 days, under a Beta(1, 10) prior. The posterior's sd is 0.00045, so
     * with 1,000 effective draws the tolerance is five standard errors. */
    const double exact = (1 + 1445.0) / (11 + 83202.0), tolerance = 7e-5;
    printf("p[Black] is %.5f; the closed form gives %.5f\n", mean, exact);

    bcat_fit_free(fit);
    bcat_model_free(model);
    bcat_dataset_free(data);
    bcat_roles_free(roles);
    bcat_table_free(cats);
    return mean > exact - tolerance && mean < exact + tolerance ? 0 : 1;
}
