"""The default prompts, and the schemas of their replies."""

from typing import Any

EACH_ITEM, PREDICTED, GOLD = "for each item", "with predicted mentions", "with gold mentions"

GROUPING = """\
The mentions in this text are numbered, as in <m1>Ann</m1>. Group those that refer to the same \
entity. Reply only with JSON, such as {"chains": [[1, 3], [2]]}.

{text}"""

ANTECEDENT_SCHEMA: dict[str, Any] = {"antecedent": {"type": "string"}}
MARKED_SCHEMA: dict[str, Any] = {"text": {"type": "string"}}
CHAINS_SCHEMA: dict[str, Any] = {
    "chains": {"type": "array", "items": {"type": "array", "items": {"type": "integer"}}}
}


def for_item(candidates: bool, structured: bool) -> str:
    if candidates:
        question = (
            "Which of these does {anaphor} refer to in the text above?\n{candidates}\n"
            'Reply only with that one, copied from the list, or with "none".'
        )
    else:
        question = (
            "What does {anaphor} refer to in the text above? Reply only with the name or noun "
            'phrase, copied from the text, or with "none" if the text does not have it.'
        )
    form = ' Use JSON: {"antecedent": "..."}' if structured else ""
    return f"{{text}}\n\n{question}{form}"


def for_marking(structured: bool) -> str:
    form = 'JSON: {"text": "the marked text"}' if structured else "the marked text"
    return (
        "Copy this text exactly, and put tags around each mention of an entity: names, noun "
        "phrases, pronouns, and any ∅, which stands for a dropped pronoun. Give mentions of the "
        "same entity the same number, as in: <e1>Ann</e1> met <e2><e1>her</e1> son</e2>. "
        f"Reply only with {form}.\n\n{{text}}"
    )


def response_format(properties: dict[str, Any]) -> dict[str, Any]:
    """OpenAI's strict mode needs an object whose keys are all required, and no others."""
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    return {
        "type": "json_schema",
        "json_schema": {"name": "reply", "strict": True, "schema": schema},
    }
