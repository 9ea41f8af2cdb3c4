from collector.model import Result

SUBAGENT_TOOLS = ("hatch",)


def result_of(call):
    if call["phase"] != "after-tool":
        return None
    return Result("failed" if call["payload"]["dropped"] else "ran")


def confirms_block(call):
    return False


def summarize(call):
    return call["tool"]["command"]


def relative_to(project, tool_name, summary):
    return summary.replace(f"{project}/", "./")
