/** @file
 * Every public header of bayescat.
 */
#ifndef BAYESCAT_BAYESCAT_H
#define BAYESCAT_BAYESCAT_H

#include <bayescat/agreement.h>
#include <bayescat/analysis.h>
#include <bayescat/apc.h>
#include <bayescat/calibration.h>
#include <bayescat/core.h>
#include <bayescat/dataset.h>
#include <bayescat/density.h>
#include <bayescat/derived.h>
#include <bayescat/draws.h>
#include <bayescat/effects.h>
#include <bayescat/families.h>
#include <bayescat/fit.h>
#include <bayescat/formula.h>
#include <bayescat/km.h>
#include <bayescat/loo.h>
#include <bayescat/model.h>
#include <bayescat/nuts.h>
#include <bayescat/predictive.h>
#include <bayescat/roles.h>
#include <bayescat/scorer.h>
#include <bayescat/simulate.h>
#include <bayescat/split.h>
#include <bayescat/table.h>
#include <bayescat/validation.h>
#include <bayescat/waits.h>

#endif
