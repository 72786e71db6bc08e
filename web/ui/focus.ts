const FOCUSABLE = 'a[href], button:enabled, input:enabled';

/** A cell of a table, which outlasts the row that is in it. */
interface Place {
  pathname: string;
  table: string | null;
  row: number;
  cell: number;
}

/**
 * A decision or an override takes away the element that has the focus, and the browser then starts again at the top of
 * the page. This gives the focus to the open dialog, or else to whatever has taken the place of the last row used.
 */
export function keepFocus(): void {
  let focused: Element | undefined;
  let place: Place | undefined;

  document.addEventListener('focusin', ({ target }) => {
    focused = target as Element;
    if (!focused.closest('dialog')) place = findPlace(focused) ?? place;
  });

  new MutationObserver(() => {
    if (!focused || (focused.isConnected && !focused.matches(':disabled'))) return;
    if (document.activeElement !== document.body && document.activeElement !== focused) return;
    const dialog = [...document.querySelectorAll('dialog[open]')].at(-1);
    const next = dialog ? dialog.querySelector('h2') : place?.pathname === location.pathname && findElement(place);
    focused = undefined;
    if (next) next.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ['disabled'] });
}

function findPlace(element: Element): Place | undefined {
  const [table, row, cell] = [element.closest('table'), element.closest('tr'), element.closest('td')];
  if (!table || !row || !cell) return undefined;
  return { pathname: location.pathname, table: table.ariaLabel, row: row.sectionRowIndex, cell: cell.cellIndex };
}

function findElement({ table, row, cell }: Place): HTMLElement | null {
  const rows = [...document.querySelectorAll('table')].find(({ ariaLabel }) => ariaLabel === table)?.tBodies[0]?.rows;
  const nearest = rows?.[Math.min(row, rows.length - 1)];
  return nearest?.cells[cell]?.querySelector<HTMLElement>(FOCUSABLE) ?? document.querySelector('main');
}
