import type { ComponentChildren, HTMLAttributes } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ScrollAxis } from "./scroll-axis.ts";
import { useSize } from "./use-size.ts";
import "./viewport.css";

/** A window onto content of any size, of which only what shows is ever laid out. */
export function useViewport(contentWidth: number, contentHeight: number) {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const across = new ScrollAxis(contentWidth, size.width);
  const down = new ScrollAxis(contentHeight, size.height);
  const [wanted, setWanted] = useState({ left: 0, top: 0 });
  const left = across.clamp(wanted.left);
  const top = down.clamp(wanted.top);

  // Where the bars were last put. A scaled bar is too coarse to be read back from there.
  const bars = useRef({ left: 0, top: 0 });
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return;
    const isOff = (scroll: number, right: number) => Math.abs(scroll - right) >= 1;
    if (isOff(bars.current.left, across.scrollOf(left))) target.scrollLeft = across.scrollOf(left);
    if (isOff(bars.current.top, down.scrollOf(top))) target.scrollTop = down.scrollOf(top);
    // Reading these forces a layout, which is wasted before the first has happened.
    if (size.height > 0) bars.current = { left: target.scrollLeft, top: target.scrollTop };
  }, [left, top, contentWidth, contentHeight]);

  function onScroll() {
    const { scrollLeft = 0, scrollTop = 0 } = element.current ?? {};
    const old = bars.current;
    if (scrollLeft === old.left && scrollTop === old.top) return;
    bars.current = { left: scrollLeft, top: scrollTop };
    setWanted((at) => ({
      left: scrollLeft === old.left ? at.left : across.offsetOf(scrollLeft),
      top: scrollTop === old.top ? at.top : down.offsetOf(scrollTop),
    }));
  }

  // A wheel moves by rows even where the bar moves by thousands.
  function onWheel(event: WheelEvent) {
    if ((!across.isScaled && !down.isScaled) || event.ctrlKey) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    const [x, y] = event.shiftKey
      ? [event.deltaY || event.deltaX, 0]
      : [event.deltaX, event.deltaY];
    setWanted((at) => ({
      left: across.clamp(at.left) + x * unit,
      top: down.clamp(at.top) + y * unit,
    }));
  }

  function reveal(x: number, y: number, width: number, height: number) {
    setWanted((at) => ({
      left: across.reveal(across.clamp(at.left), x, width),
      top: down.reveal(down.clamp(at.top), y, height),
    }));
  }

  const spacer = { width: across.spacerPx || "100%", height: down.spacerPx };
  return { ...size, left, top, reveal, spacer, scroller: { ref: element, onScroll, onWheel } };
}

type Props = HTMLAttributes<HTMLDivElement> & {
  viewport: ReturnType<typeof useViewport>;
  children: ComponentChildren;
};

const px = (length: number | string) => (typeof length === "number" ? `${length}px` : length);

/** Its children are placed from the top left corner of what shows. */
export function Viewport({ viewport, children, class: className, ...attributes }: Props) {
  const { scroller, spacer, width, height } = viewport;
  return (
    <div class={`viewport ${className ?? ""}`} {...attributes} {...scroller}>
      <div
        class="viewport-spacer"
        role="none"
        style={{ width: px(spacer.width), height: px(spacer.height) }}
      >
        <div class="viewport-window" role="none" style={{ width: px(width), height: px(height) }}>
          {children}
        </div>
      </div>
    </div>
  );
}
