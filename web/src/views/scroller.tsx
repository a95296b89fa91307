// Keeps a reader at the end of a growing list, or exactly where they have scrolled to.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isFollowing } from "../blocks";
import { IconButton } from "./parts";

const NEAR_END_PX = 24;

/** Returns the function that ends it. */
function keepPlace(box: HTMLElement): () => void {
  const column = box.firstElementChild as HTMLElement;
  let [top, rowTop] = [box.scrollTop, 0];
  let row: HTMLElement | undefined;

  // Only a move upwards lets go of the end, since new text also widens the gap.
  const noteScroll = (): void => {
    const gap = box.scrollHeight - box.scrollTop - box.clientHeight;
    if (gap < NEAR_END_PX && box.scrollTop >= top - 1) isFollowing.value = true;
    else if (box.scrollTop < top && gap > 1) isFollowing.value = false;
    top = box.scrollTop;
  };
  const restore = (): void => {
    if (box.scrollTop !== top) noteScroll();
    if (isFollowing.value) box.scrollTop = box.scrollHeight;
    else if (row?.isConnected && row.offsetTop !== rowTop) box.scrollTop += row.offsetTop - rowTop;
    top = box.scrollTop;
    row = [...column.querySelectorAll<HTMLElement>(":scope > .row")].find(
      (each) => each.offsetTop + each.offsetHeight > top,
    );
    rowTop = row?.offsetTop ?? 0;
  };
  const onScroll = (): void => {
    noteScroll();
    if (!isFollowing.value) restore();
  };
  // What a person opens is to stay under their pointer.
  const onClick = ({ target }: MouseEvent): void => {
    if (!(target as Element).closest("[aria-expanded=false]")) return;
    isFollowing.value = false;
    setTimeout(noteScroll, 100);
  };
  const sizes = new ResizeObserver(restore);
  const stopFollowing = isFollowing.subscribe(
    (follows) => follows && requestAnimationFrame(restore),
  );

  sizes.observe(box);
  sizes.observe(column);
  box.addEventListener("scroll", onScroll);
  box.addEventListener("click", onClick, true);
  return () => (sizes.disconnect(), stopFollowing());
}

function ToEnd(): VNode | null {
  return isFollowing.value ? null : (
    <IconButton
      class="to-end"
      icon="end"
      label="Go to the end"
      onClick={() => (isFollowing.value = true)}
    />
  );
}

export function Scroller({ children }: { children: ComponentChildren }): VNode {
  const box = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    isFollowing.value = true;
    return keepPlace(box.current as HTMLElement);
  }, []);
  return (
    <div class="scroller">
      <div ref={box} class="transcript" role="log" aria-live="off" tabIndex={0}>
        <div class="column">{children}</div>
      </div>
      <ToEnd />
    </div>
  );
}
