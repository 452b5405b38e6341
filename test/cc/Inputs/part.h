#ifndef GREETING
#define GREETING "sum"
#endif
int triangle(int n);
int seven(void);
