// The words beside the table: whose turn it is, the best moves, the record and its review.
import {byId, element, refill} from './dom.js';
import {longResult, resultBadge} from './results.js';
import {drawStone} from './stone.js';
import {partsOf} from './table.js';

const BEST_MOVES_SHOWN = 4;

function say(id, text, busy = false) {
  // Setting the same text again would make a screen reader repeat it.
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).classList.toggle('busy', busy);
}

function lastMoveInWords(position, names) {
  if (!position.last) return '';
  const nameOf = (cell) => position.cells[cell].name;
  const {cell, captured} = position.last;
  const took = captured.length ? ` and took ${captured.map(nameOf).join(', ')}` : '';
  return `${names[1 - position.seat]} played ${nameOf(cell)}${took}. `;
}

function resultInWords({score}, names) {
  if (score[0] === score[1]) return `A draw, ${score[0]}–${score[1]}`;
  const winner = score[0] > score[1] ? 0 : 1;
  const figures = `${score[winner]}–${score[1 - winner]}`;
  return names[winner] === 'You' ? `You win ${figures}!` : `${names[winner]} wins ${figures}`;
}

export function drawStatus(position, {names, movable, pick, lookingBack}) {
  const mover = names[position.seat];
  let headline = mover === 'You' ? 'Your move' : `${mover} to move`;
  let prompt = '';
  if (position.over)
    headline = resultInWords(position, names);
  else if (lookingBack)
    headline = position.last ? `After move ${position.moves.length}` : 'At the start';
  else if (!movable)
    headline = `${mover} is thinking`;

  if (movable && !pick)
    prompt = lookingBack ? 'Pick a stone to play on from here.' : 'Pick a stone.';
  else if (movable) {
    const turns = position.hands[position.seat][pick.slot].ways.length > 1;
    prompt = turns ? 'Pick a cell, or the stone again to turn it.' : 'Pick a cell.';
  }
  say('headline', headline, !position.over && !movable && !lookingBack);
  say('detail', (pick ? '' : lastMoveInWords(position, names)) + prompt);
}

export function drawBestMoves(position, {wanted, hints, onChoose}) {
  byId('advice').hidden = !wanted;
  const note = hints?.exact ?
      'Exact: the mover\'s final lead if both sides play perfectly.' :
      'Estimates of the mover\'s final lead: the solver can\'t finish here in time.';
  say('advice-note', hints ? note : 'Working them out', !hints);
  refill(
      byId('best-moves'),
      (hints?.moves ?? []).slice(0, BEST_MOVES_SHOWN).map(({move, margin}, rank) => {
        const {pick} = partsOf(position, move);
        return element(
            'button',
            {id: `best-${rank}`, onclick: () => onChoose(move)},
            drawStone(
                position.seat, position.hands[position.seat][pick.slot].ways[pick.turn].arrows),
            move,
            resultBadge(margin, hints.exact),
        );
      }));
}

// The last move that threw the result away: by the loser, or by anyone in a draw.
function decisivePly(reviews, {score}) {
  const blamed = (ply) => score[ply % 2] <= score[1 - (ply % 2)];
  return reviews.findLastIndex((review, ply) => review?.mistake && blamed(ply));
}

function reviewInWords(moves, reviews, end, names) {
  const drawn = end.score[0] === end.score[1];
  const ply = decisivePly(reviews, end);
  if (ply >= 0) {
    const {exact, margin, best, best_margin: bestMargin} = reviews[ply];
    return `${names[ply % 2]} ${exact ? '' : 'probably '}${
               drawn ? 'let the win go' : 'lost the game'} ` +
        `at move ${ply + 1}: ${moves[ply]} leads to ${longResult(margin, exact)}, ` +
        `and ${best} to ${longResult(bestMargin, exact)}.`;
  }
  if (!reviews.every((review) => review.exact)) {
    return 'No single move stands out. The game turned before the solver\'s reach.';
  }
  if (drawn) return 'Nobody slipped: with perfect play this game is a draw.';
  return `${names[end.score[0] > end.score[1] ? 0 : 1]} had a forced win from the start and never ` +
      'let it go, so no move lost this game. Try the other seat.';
}

// `end` is the final position once the game is over. `reviews` then fills up from the last move.
export function drawRecord({moves, shown, end, reviews, names, isUsers, onShow, onReplay}) {
  const decisive = end ? decisivePly(reviews, end) : -1;
  const working = Boolean(end) && decisive < 0 && !reviews[0];
  byId('record').hidden = moves.length === 0;
  say('record-title', end ? 'Review' : 'Moves');
  if (working)
    say('review', 'Going through the game', true);
  else
    say('review', end ? reviewInWords(moves, reviews, end, names) : '');
  byId('replay').hidden = decisive < 0 || !isUsers(decisive % 2);
  byId('replay').onclick = () => onReplay(decisive, reviews[decisive].best);

  refill(byId('moves'), moves.map((move, ply) => {
    const review = reviews[ply];
    const attributes = {
      id: `move-${ply}`,
      class: ply === decisive ? 'decisive' : '',
      title: review?.mistake ? `A mistake: ${review.best} was better` :
                               'Show the board after this move',
      'aria-current': ply + 1 === shown,
      onclick: () => onShow(ply + 1),
    };
    return element(
        'li', {},
        element(
            'button',
            attributes,
            element('span', {class: 'number'}, ply + 1),
            drawStone(ply % 2),
            review?.mistake ? `${move}?` : move,
            review && resultBadge(review.margin, review.exact),
            ));
  }));
}
