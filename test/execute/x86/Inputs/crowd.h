// Sixteen values that stay live across whatever stands between the two macros, which is more than the registers.
#include <stdio.h>

#define APART __attribute__((noinline))
#define EACH(x) x(0) x(1) x(2) x(3) x(4) x(5) x(6) x(7) x(8) x(9) x(10) x(11) x(12) x(13) x(14) x(15)

static volatile unsigned crowdSeed = 7;

#define LOAD_MEMBER(n) unsigned member##n = crowdSeed * (2 * n + 3);
#define STIR_MEMBER(n) member##n = member##n * 5 + stirredBy;
#define MIX_MEMBER(n) mixed = mixed * 31 + member##n;

#define GATHER_CROWD EACH(LOAD_MEMBER)
#define STIR_CROWD(by) ({ unsigned stirredBy = (by); EACH(STIR_MEMBER) })
#define MIX_CROWD(start) ({ unsigned mixed = (start); EACH(MIX_MEMBER) mixed; })
