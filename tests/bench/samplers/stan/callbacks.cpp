// A compiled Stan program as C callbacks, for the samplers other than CmdStan.
#include <stan/model/model_header.hpp>

#include <fstream>
#include <stan/io/json/json_data.hpp>

using stan::model::model_base;

model_base &new_model(stan::io::var_context &data, unsigned seed, std::ostream *messages);

extern "C" {

model_base *stan_open(const char *data_path, size_t *dimension)
{
    std::ifstream file(data_path);
    stan::json::json_data data(file);
    model_base *model = &new_model(data, 0, nullptr);
    *dimension = model->num_params_r();
    return model;
}

int stan_log_density(const model_base *model, const double *x, double *log_density,
                     double *gradient)
{
    auto size = static_cast<Eigen::Index>(model->num_params_r());
    try {
        stan::math::gradient(
            [model](auto &point) { return model->log_prob_propto_jacobian(point, nullptr); },
            Eigen::Map<const Eigen::VectorXd>(x, size), *log_density, gradient, gradient + size);
    } catch (const std::domain_error &) {
        *log_density = -INFINITY;
    }
    return 0;
}

void stan_constrain(const model_base *model, const double *x, double *variables)
{
    static stan::rng_t unused(0, 0, 0, 1);
    auto size = static_cast<Eigen::Index>(model->num_params_r());
    Eigen::VectorXd point = Eigen::Map<const Eigen::VectorXd>(x, size), values;
    model->write_array(unused, point, values, false, false, nullptr);
    std::copy(values.begin(), values.end(), variables);
}
}
