"""Each of Revisor's Redis clients, against a TLS socket that tells whether a handshake went through."""

import datetime
import socket
import ssl
import threading
from contextlib import suppress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.test_command import revisor

# After each client, a connection in the clear tells the socket whose turn it was.
CLIENTS = """
import socket
from contextlib import suppress
from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from config.celery import app
from memory.access.rates import Rate
from operations.commands.doctor import _broker

clients = {{
    "celery": lambda: app.connection_for_write().ensure_connection(max_retries=0),
    "channels": lambda: async_to_sync(get_channel_layer().group_send)("group", {{}}),
    "rates": lambda: Rate("calls", 1, 1).count("ana"),
    "doctor": lambda: list(_broker()),
}}
for name, call in clients.items():
    with suppress(Exception):
        call()
    with socket.create_connection(("127.0.0.1", {port})) as plain:
        plain.sendall(b"." + name.encode())
        plain.recv(1)
"""


def certificate(folder, host):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={host}")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    made = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "server.pem").write_bytes(private + made.public_bytes(pem))
    return folder / "server.pem"


def listen(listener, pem, spoke):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    heard = None
    while len(spoke) < 4:
        with listener.accept()[0] as connection, suppress(OSError):
            if connection.recv(1, socket.MSG_PEEK) == b".":
                spoke[connection.recv(100)[1:].decode()], heard = heard, None
                continue
            heard = heard or False
            with context.wrap_socket(connection, server_side=True) as secured:
                heard = bool(secured.recv(100)) or heard


@pytest.mark.parametrize(
    ("host", "trust", "is_accepted"),
    [
        ("localhost", "", False),
        ("other.example", "system", False),
        ("other.example", "address", False),
        ("localhost", "system", True),
        ("localhost", "address", True),
    ],
)
def test_no_client_speaks_to_a_redis_whose_certificate_or_name_is_wrong(tmp_path, host, trust, is_accepted):
    pem, spoke = certificate(tmp_path, host), {}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        threading.Thread(target=listen, args=(listener, pem, spoke), daemon=True).start()
        url = f"rediss://localhost:{port}/0" + (f"?ssl_ca_certs={pem}" if trust == "address" else "")
        trusted = {"SSL_CERT_FILE": str(pem)} if trust == "system" else {}
        done = revisor(tmp_path, "shell", "--no-imports", "-c", CLIENTS.format(port=port), REDIS_URL=url, **trusted)
    assert spoke == dict.fromkeys(["celery", "channels", "rates", "doctor"], is_accepted), done.stderr
