def can_ask(call):
    return False


def write(call, reply):
    return {"halt": reply["refusal"]}, "", 7
