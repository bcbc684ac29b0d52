// A setting's precision, from the grades of a stratified sample. models/evaluation/grading.py draws it.

const Z = 1.96; // for a 95% interval
const FEWEST_GRADES = 5;
const LEAST_COVERED = 0.8;

/**
 * Takes the setting's strata, each as {size, graded, helped}. Gives {share, low, high}, or null while it is too early.
 *
 * The interval is Wilson's, at Kish's effective sample size. It does not close when every comment is graded, since the
 * question is how the next ones will do. A stratum with no grade may be all right or all wrong, and widens it by that.
 */
function estimate(strata) {
  const seen = strata.filter((stratum) => stratum.graded);
  const size = sum(seen, (stratum) => stratum.size);
  const covered = size / sum(strata, (stratum) => stratum.size);
  if (sum(seen, (stratum) => stratum.graded) < FEWEST_GRADES || covered < LEAST_COVERED) return null;
  const share = sum(seen, (stratum) => (stratum.size * stratum.helped) / stratum.graded) / size;
  const effective = size ** 2 / sum(seen, (stratum) => stratum.size ** 2 / stratum.graded);
  const [low, high] = wilson(share, effective);
  return { share, low: low * covered, high: high * covered + 1 - covered };
}

function wilson(share, count) {
  const middle = share * count + Z ** 2 / 2;
  const reach = Z * Math.sqrt(count * share * (1 - share) + Z ** 2 / 4);
  return [Math.max(middle - reach, 0) / (count + Z ** 2), Math.min((middle + reach) / (count + Z ** 2), 1)];
}

function sum(items, value) {
  return items.reduce((total, item) => total + value(item), 0);
}
