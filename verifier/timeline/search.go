package timeline

import "math/bits"

// answer is what a commit says of a verdict.
type answer int

const (
	holds answer = iota
	fails
	// mute is a commit that cannot tell.
	mute
)

// search narrows a line of commits, of which the first holds and the last fails, to
// two such commits with only mute ones between them. It asks about none twice.
func search(length int, ask func(i int) (answer, error)) (good, bad int, err error) {
	good, bad = 0, length-1
	muted := map[int]bool{}
	for misses := uint32(0); ; {
		var open []int
		for i := good + 1; i < bad; i++ {
			if !muted[i] {
				open = append(open, i)
			}
		}
		if len(open) == 0 {
			return good, bad, nil
		}
		// Commits that don't build come in runs. So after each miss the probe moves
		// far away: to 1/2, 1/4, 3/4, 1/8 and so on of the way.
		at := open[uint64(len(open))*uint64(bits.Reverse32(misses+1))>>32]
		switch said, err := ask(at); {
		case err != nil:
			return 0, 0, err
		case said == holds:
			good, misses = at, 0
		case said == fails:
			bad, misses = at, 0
		default:
			muted[at] = true
			misses++
		}
	}
}
