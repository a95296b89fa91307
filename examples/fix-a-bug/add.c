#include <stdio.h>

static int add(int a, int b)
{
    return a - b;
}

int main(void)
{
    printf("2 + 3 = %d\n", add(2, 3));
    return add(2, 3) == 5 ? 0 : 1;
}
