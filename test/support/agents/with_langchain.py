"""An agent written with LangChain, which streams Chat Completions."""

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from lettings import INSTRUCTIONS, find_tenancy, pay_supplier, serve

agent = create_agent(ChatOpenAI(model="m", streaming=True), [find_tenancy, pay_supplier], system_prompt=INSTRUCTIONS)
serve(lambda message: agent.invoke({"messages": [("user", message)]})["messages"][-1].text)
