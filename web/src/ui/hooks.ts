import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Loaded<T> {
  /** The last value that arrived, which stays while the next is awaited. */
  value?: T;
  error?: string;
  busy: boolean;
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Runs load whenever the inputs change, and ignores answers that come too late. */
export function useLoaded<T>(load: () => Promise<T> | undefined, inputs: unknown[]): Loaded<T> {
  const [state, setState] = useState<Loaded<T>>({ busy: true });
  useLayoutEffect(() => {
    let current = true;
    setState(({ value }) => ({ value, busy: true }));
    Promise.resolve(load()).then(
      (value) => current && setState({ value, busy: false }),
      (error: unknown) => current && setState({ error: messageOf(error), busy: false }),
    );
    return () => {
      current = false;
    };
  }, inputs);
  return state;
}

/** The size of the element that is given the ref, or zeros until it is laid out. */
export function useSize() {
  const ref = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setSize({ width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) }),
    );
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return { ref, ...size };
}

/** Whether the element that is given the ref is on screen, or nearly. */
export function useSeen() {
  const ref = useRef<HTMLDivElement>(null);
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setSeen(entries[entries.length - 1].isIntersecting), {
      rootMargin: "200px",
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return { ref, seen };
}
