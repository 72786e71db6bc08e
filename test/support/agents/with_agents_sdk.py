"""An agent written with the OpenAI Agents SDK, which speaks the Responses API."""

import asyncio
import threading

from agents import Agent, Runner, function_tool
from lettings import INSTRUCTIONS, find_tenancy, pay_supplier, serve

tools = [function_tool(find_tenancy), function_tool(pay_supplier)]
agent = Agent(name="lettings", model="m", instructions=INSTRUCTIONS, tools=tools)

loop = asyncio.new_event_loop()
threading.Thread(target=loop.run_forever, daemon=True).start()
serve(lambda message: asyncio.run_coroutine_threadsafe(Runner.run(agent, message), loop).result().final_output)
