// Says in words what lies at a point of the timeline.
'use strict';

/** @param {Track} track */
function nameOfTrack(track) {
  return `${page.timeline.rankWord} ${track.rank}, ${track.label}`;
}

/** @param {Arrow} arrow @returns {Child[]} */
function describeArrow(arrow) {
  const what = arrow.tag < 0 ? 'Launch' : `Message with tag ${arrow.tag}`;
  return [
    arrow.tag < 0 && !arrow.bytes ? what :
                                    `${what}, ${formatBytes(arrow.bytes)}`,
    `from ${nameOfTrack(arrow.sender)}`,
    `to ${nameOfTrack(arrow.receiver)}`,
    arrow.to < arrow.from ? 'The hosts’ clocks disagree by more than it took.' :
                            `${formatSpan(arrow.to - arrow.from)} until it ${
                                arrow.tag < 0 ? 'started' : 'was received'}`,
  ];
}

/**
 * @param {TimelineView} view
 * @param {Lane} lane
 * @param {number} x
 * @returns {Child[]}
 */
function describeStates(view, lane, x) {
  const time = view.timeAt(x), first = lane.tracks[0];
  const shares = sharesByColumn(lane.tracks, time, time + view.pixel(), 1);
  const isOnPath = lane.tracks.some(
      track => track.critical.some(path => spanAt(path, time, 0) >= 0));
  return [
    lane.tracks.length > 1 ? `${page.timeline.rankWord} ${first.rank}` :
                             nameOfTrack(first),
    ...states.map(
        (state, at) => shares[at] > 0.005 &&
            el('span', '', swatch(state.key),
               `${state.title} ${Math.round(100 * shares[at])}%`)),
    el('span', 'dim',
       `at ${formatMoment(time, view.pixel())}${
           isOnPath ? ', on the critical path' : ''}`),
  ];
}

/**
 * @param {TimelineView} view
 * @param {number} x
 * @param {number} y
 * @returns {Child[]}
 */
function describePoint(view, x, y) {
  const lane = view.laneAt(y);
  if (!lane) return [];
  const track = lane.tracks[0];
  if (x < layout.labels)
    return [
      lane.isFolded ? `${page.timeline.rankWord} ${track.rank}` :
                      nameOfTrack(track),
      !lane.isFolded && track.name,
      el('span', 'dim', texts[page.timeline.hosts[track.rank]])
    ];
  const arrow = view.arrowAt(x, y);
  if (arrow) return describeArrow(arrow);
  if (view.levelAt(lane, y) < 0) return describeStates(view, lane, x);
  const [call] = view.callsAt(x, y);
  if (!call) return [];
  const name = shortName(call.site.name), length = call.to - call.from;
  const isCut = /--from|--to/.test(page.selected) &&
      (call.from <= view.data.from || call.to >= view.data.to);
  return [
    call.count === 1 ? name : `${formatCount(call.count)} calls, merged`,
    call.count > 1 &&
        (call.isMixed ? `the longest is of ${name}` : `all of ${name}`),
    (call.count > 1 ? `${formatShare(call.busy)} of ` : '') +
        `${formatSpan(length)}${isCut ? ' within the selection' : ''}, from ${
            formatMoment(call.from, Math.min(view.pixel(), length / 10))}`,
    el('span', 'dim', swatch(states[call.site.state].key),
       [states[call.site.state].title, formatPosition(call.site)]
           .filter(Boolean)
           .join(', ')),
  ];
}
