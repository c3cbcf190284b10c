// Lets a Stan program count its gradients, so that CmdStan need not write out its warm-up.
#include <stan/model/model_header.hpp>

inline struct gradient_counter {
    size_t count = 0;
    ~gradient_counter()
    {
        if (count)
            std::printf("gradients %zu\n", count);
    }
} gradients;

inline void count_gradient(std::ostream *)
{
    gradients.count++;
}
