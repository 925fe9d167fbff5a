"""An httpx transport for load tests: one connection, one request at a time, parsed by llhttp.

httpx's own transport costs more per turn than the server does, so it would hide the server's speed.
"""

import asyncio
from ssl import SSLContext

import httptools
import httpx


class OneConnection(httpx.AsyncBaseTransport):
    """Keeps its connection alive, opens another after any failure, and uses no proxy."""

    def __init__(self, tls: SSLContext, timeout: float) -> None:
        self._tls, self._timeout = tls, timeout
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        sent = reusable = False
        try:
            async with asyncio.timeout(self._timeout):
                reader, writer = await self._connect(request.url)
                lines = [b"%b %b HTTP/1.1" % (request.method.encode(), request.url.raw_path)]
                lines += map(b": ".join, request.headers.raw)
                sent = True
                writer.write(b"\r\n".join([*lines, b"", request.content]))
                answer = _Answer()
                parser = httptools.HttpResponseParser(answer)
                while not answer.complete:
                    if not (data := await reader.read(1 << 16)):
                        raise ConnectionResetError("The server closed the connection")
                    parser.feed_data(data)
            reusable = not answer.closing
            body = httpx.ByteStream(b"".join(answer.body))
            return httpx.Response(parser.get_status_code(), headers=answer.headers, stream=body)
        except TimeoutError as error:
            late = httpx.ReadTimeout if sent else httpx.ConnectTimeout
            raise late(f"Timed out after {self._timeout:g} s") from error
        except (OSError, httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            raise (httpx.ReadError if sent else httpx.ConnectError)(str(error)) from error
        finally:
            if not reusable:
                await self.aclose()

    async def aclose(self) -> None:
        if self._streams:
            self._streams[1].transport.abort()
            self._streams = None

    async def _connect(self, url: httpx.URL) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if self._streams is None or self._streams[0].at_eof() or self._streams[1].is_closing():
            await self.aclose()
            tls = self._tls if url.scheme == "https" else None
            port = url.port or (443 if tls else 80)
            self._streams = await asyncio.open_connection(url.host, port, ssl=tls)
        return self._streams


class _Answer:
    """The parser's callbacks."""

    def __init__(self) -> None:
        self.headers: list[tuple[bytes, bytes]] = []
        self.body: list[bytes] = []
        self.complete = self.closing = False

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers.append((name, value))
        self.closing |= name.lower() == b"connection" and value.lower() == b"close"

    def on_body(self, part: bytes) -> None:
        self.body.append(part)

    def on_message_complete(self) -> None:
        self.complete = True
