"""The vocabulary of tools. Every agent's reader translates its calls into these names."""

from enum import IntEnum, auto
from functools import lru_cache


class Kind(IntEnum):
    """Everything a transcript holds is of one kind. Each kind is a row of the triage grid."""

    PROMPT = auto()
    READ = auto()
    CHANGE = auto()
    COMMAND = auto()
    AGENT = auto()
    PLAN = auto()
    TOOL = auto()
    TASKS = auto()
    RESULT = auto()
    CONTENT = auto()
    REPLY = auto()
    SUMMARY = auto()
    SUBAGENT = auto()
    MACHINE = auto()
    HOUSEKEEPING = auto()


# The first name of each kind is the one to translate into. Stored bundles hold the others too.
_TOOLS = {
    Kind.READ: ("Read", "NotebookRead"),
    Kind.CHANGE: ("Edit", "Write", "MultiEdit", "NotebookEdit"),
    Kind.COMMAND: ("Bash", "PowerShell", "Monitor"),
    Kind.AGENT: ("Agent", "Task"),
    Kind.PLAN: ("ExitPlanMode", "exit_plan_mode"),
}
_KINDS = {tool: kind for kind, tools in _TOOLS.items() for tool in tools}

# Tools that only look around, or whose result is kept as a prompt.
LOOKUPS = ("Grep", "Glob", "LS", "AskUserQuestion", "EnterPlanMode")


# The tools of well-known MCP servers that change a local file: filesystem, Serena, Desktop
# Commander, JetBrains, and the editors that speak ACP.
_MCP_CHANGES = frozenset("""
    write_file edit_file move_file create_text_file replace_symbol_body insert_after_symbol
    insert_before_symbol rename_symbol replace_regex replace_content replace_lines delete_lines
    insert_at_line edit_block create_new_file replace_text_in_file replace_file_text_by_path
    replace_specific_text create_new_file_with_text Edit Write
""".split())  # fmt: skip  # noqa: SIM905


@lru_cache(1024)
def kind_of(tool: str) -> Kind:
    if tool.startswith("mcp__") and tool.rpartition("__")[2] in _MCP_CHANGES:
        return Kind.CHANGE
    return _KINDS.get(tool, Kind.TOOL)
