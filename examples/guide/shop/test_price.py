from price import total

assert total(100, 9) == 900
assert total(100, 10) == 900, f"ten items cost {total(100, 10)}"
print("2 checks passed")
