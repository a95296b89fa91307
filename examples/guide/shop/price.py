def total(cents, count):
    """Ten items or more cost a tenth less."""
    discount = 10 if count > 10 else 0
    return cents * count * (100 - discount) // 100
