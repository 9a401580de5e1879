package value

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
)

// exponentBits is the size of the signed integer that an exponent must fit, as written and in the canonical form.
const exponentBits = 62

var errExponent = fmt.Errorf("the exponent of a number is %w of 2^%d", errLimit, exponentBits-1)

// appendNumber appends the canonical form of a valid JSON number. It works on the
// digits, never through a float, so none is lost. A number that is the shortest
// form of a float64 comes out as JavaScript prints it.
func appendNumber(out, raw []byte) ([]byte, error) {
	unsigned, negative := bytes.CutPrefix(raw, []byte("-"))
	if len(unsigned) <= 21 && unsigned[0] != '0' && !bytes.ContainsAny(unsigned, ".eE") {
		return append(out, raw...), nil
	}
	var exponent int64
	if at := bytes.IndexAny(unsigned, "eE"); at >= 0 {
		var err error
		if exponent, err = strconv.ParseInt(string(unsigned[at+1:]), 10, exponentBits); err != nil {
			return nil, errExponent
		}
		unsigned = unsigned[:at]
	}
	whole, fraction, _ := bytes.Cut(unsigned, []byte("."))
	digits := bytes.TrimLeft(slices.Concat(whole, fraction), "0")
	// The number is 0.digits times ten to the power of point.
	point := int64(len(digits)-len(fraction)) + exponent
	digits = bytes.TrimRight(digits, "0")
	count := int64(len(digits))
	if count == 0 {
		return append(out, '0'), nil
	}
	if negative {
		out = append(out, '-')
	}
	zeros := func(n int64) []byte { return bytes.Repeat([]byte("0"), int(n)) }
	switch {
	case 0 < point && point < count:
		return append(append(append(out, digits[:point]...), '.'), digits[point:]...), nil
	case count <= point && point <= max(21, count):
		return append(append(out, digits...), zeros(point-count)...), nil
	case -6 < point && point <= 0:
		return append(append(append(out, "0."...), zeros(-point)...), digits...), nil
	case point-1 < -1<<(exponentBits-1) || point-1 >= 1<<(exponentBits-1):
		return nil, errExponent
	}
	if out = append(out, digits[0]); count > 1 {
		out = append(append(out, '.'), digits[1:]...)
	}
	return fmt.Appendf(out, "e%+d", point-1), nil
}

func isNumber(text []byte) bool { return text[0] == '-' || '0' <= text[0] && text[0] <= '9' }

// toFloat returns the nearest float64, which is infinite for a number out of range.
func toFloat(number []byte) float64 {
	f, _ := strconv.ParseFloat(string(number), 64)
	return f
}

// tolerance is how far a number may move. The larger of the two limits applies.
type tolerance struct{ absolute, relative float64 }

// limit returns how far x may move, and a bound on the error of computing with floats near x.
func (t *tolerance) limit(x float64) (limit, slack float64) {
	limit = max(t.absolute, t.relative*math.Abs(x))
	return limit, 1e-14*(math.Abs(x)+limit) + 1e-300
}

// allows reports whether now is close enough to was. Where floats cannot tell, as with
// integers above 2^53 or at the very limit, it computes with the exact decimal numbers.
func (t *tolerance) allows(was, now []byte) bool {
	x := toFloat(was)
	limit, slack := t.limit(x)
	if distance := math.Abs(x - toFloat(now)); math.Abs(distance-limit) > slack && !math.IsInf(distance, 0) {
		return distance < limit
	}
	a, okA := new(big.Rat).SetString(string(was))
	b, okB := new(big.Rat).SetString(string(now))
	absolute, okAbsolute := new(big.Rat).SetString(fmt.Sprint(t.absolute))
	relative, okRelative := new(big.Rat).SetString(fmt.Sprint(t.relative))
	if !okA || !okB || !okAbsolute || !okRelative {
		return false
	}
	distance := b.Abs(b.Sub(a, b))
	return distance.Cmp(absolute) <= 0 || distance.Cmp(relative.Mul(relative, a.Abs(a))) <= 0
}
