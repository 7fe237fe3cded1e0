import {
  FRAME_HANDSHAKE,
  type FrameEvent,
  type FrameRequest,
  frameEventSchema,
} from "../../core/editing/frame-messages";

/** A private channel to the editor script of one loaded page. */
export interface FrameConnection {
  iframe: HTMLIFrameElement;
  send(request: FrameRequest): void;
}

interface FrameListeners {
  onConnect(connection: FrameConnection): void;
  onEvent(event: FrameEvent, connection: FrameConnection): void;
}

/**
 * Connects to each iframe that is mounted in `container`, until the returned function is called. Only an iframe's first
 * message can be the handshake. The editor script sends it before any script of the page runs, so it cannot be forged.
 */
export function listenForFrames(container: Element, { onConnect, onEvent }: FrameListeners): () => void {
  const knownIframes = new WeakSet<HTMLIFrameElement>();
  let eventPort: MessagePort | undefined;

  function handleMessage({ source, data, ports }: MessageEvent): void {
    const iframe = container.querySelector("iframe");
    if (!iframe || source !== iframe.contentWindow || knownIframes.has(iframe)) return;
    knownIframes.add(iframe);
    const [nextEventPort, requestPort] = ports;
    if (data !== FRAME_HANDSHAKE || !nextEventPort || !requestPort) return;
    const connection: FrameConnection = { iframe, send: (request) => requestPort.postMessage(request) };
    eventPort?.close();
    eventPort = nextEventPort;
    eventPort.onmessage = (message): void => {
      const event = frameEventSchema.safeParse(message.data).data;
      if (event) onEvent(event, connection);
    };
    onConnect(connection);
  }

  addEventListener("message", handleMessage);
  return () => {
    removeEventListener("message", handleMessage);
    eventPort?.close();
  };
}
