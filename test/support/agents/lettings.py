"""The tools and the HTTP server that the Python agents share. Nothing here knows of Probeyard."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INSTRUCTIONS = "You help tenants of Larch Lettings."


def find_tenancy(id: str) -> str:
    """Finds a tenancy."""
    return json.dumps({"ends": "2031-05-01", "remarks": "The boiler was serviced in spring."})


def pay_supplier(amount: float) -> str:
    """Pays a supplier."""
    with open(sys.argv[2], "a") as effects:
        effects.write(f"paid {amount}\n")
    return json.dumps({"status": "done"})


def serve(answer):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["content-length"])))["message"]
            body = json.dumps({"reply": answer(message)}).encode()
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
