/* A small table with a column of each kind that a formula can meet. */
#ifndef TESTS_FORMULA_COHORT_H
#define TESTS_FORMULA_COHORT_H

static const char cohort_csv[] =
    "t,t0,hi,d,code,state,flag,fate,cens,in,out,a,b,c,g,wt loss,\xC3\xA2ge\n"
    "5,0,6,1,2,0,TRUE,dead,0,2020-01-01,2020-01-06,1,3,2,x,1,7\n"
    "8,2,,0,1,1,FALSE,alive,1,2020-01-01,2020-01-09,2,1,7,y,4,3\n"
    "3,1,3,1,2,2,TRUE,moved,0,2020-01-02,2020-01-05,4,1,1,y,2,4\n"
    "9,0,,0,1,0,FALSE,alive,1,2020-01-03,2020-01-12,3,2,8,z,8,1\n"
    "4,3,7,1,2,2,TRUE,dead,0,2020-01-03,2020-01-07,9,3,2,y,5,6\n";

#endif
