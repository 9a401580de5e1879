package value

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

// appendNumber appends the one spelling of a valid JSON number. It works on the
// digits, never through a float, so none is lost. A number that is the shortest
// spelling of a float64 comes out as JavaScript prints it.
func appendNumber(out, raw []byte) ([]byte, error) {
	unsigned, negative := bytes.CutPrefix(raw, []byte("-"))
	if len(unsigned) <= 21 && unsigned[0] != '0' && !bytes.ContainsAny(unsigned, ".eE") {
		return append(out, raw...), nil
	}
	var exponent int64
	if at := bytes.IndexAny(unsigned, "eE"); at >= 0 {
		var err error
		if exponent, err = strconv.ParseInt(string(unsigned[at+1:]), 10, 62); err != nil {
			return nil, fmt.Errorf("the exponent of a number is %w of 2^61", errLimit)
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
	}
	if out = append(out, digits[0]); count > 1 {
		out = append(append(out, '.'), digits[1:]...)
	}
	return fmt.Appendf(out, "e%+d", point-1), nil
}
