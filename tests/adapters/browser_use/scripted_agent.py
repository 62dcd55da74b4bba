"""Runs the docs' example in browser-use's own environment, and prints what the tools told the model."""

import asyncio
import json
import sys
from pathlib import Path

from browser_use import Browser
from browser_use.llm.views import ChatInvokeCompletion


class ScriptedModel:
    model = model_name = name = provider = "scripted"
    _verified_api_keys = True

    def __init__(self, actions):
        self.steps = iter([actions, [{"done": {"text": "Done", "success": True}}]])
        self.last_prompt = ""

    async def ainvoke(self, messages, output_format=None, **_):
        self.last_prompt = messages[-1].text
        step = {"evaluation_previous_goal": "", "memory": "", "next_goal": "", "action": next(self.steps)}
        return ChatInvokeCompletion(completion=output_format.model_validate(step), usage=None)


async def main(example, chromium, actions, report):
    names, model = {}, ScriptedModel(actions)
    exec(example, names)
    agent = names["agent_for"](model, Browser(**chromium, headless=True, chromium_sandbox=False))
    agent.settings.use_judge = False
    history = await agent.run(max_steps=3)
    told = [result.extracted_content for result in history.history[-2].result]
    Path(report).write_text(json.dumps({"told": told, "prompt": model.last_prompt}))


asyncio.run(main(**json.load(sys.stdin)))
