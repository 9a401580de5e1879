package adscript

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// nfc normalises as JavaScript does. The norm package differs in one respect: it
// breaks up a run of more than 30 combining marks with a grapheme joiner.
func nfc(s string) string {
	normal := norm.NFC.String(s)
	if normal == s || !strings.Contains(normal, norm.GraphemeJoiner) {
		return normal
	}
	return compose(decompose(s))
}

func combiningClass(r rune) uint8 { return norm.NFD.PropertiesString(string(r)).CCC() }

// decompose is the canonical decomposition of Unicode Standard Annex 15.
func decompose(s string) []rune {
	var runes []rune
	for _, r := range s {
		runes = append(runes, []rune(norm.NFD.String(string(r)))...)
	}
	for start := 0; start < len(runes); start++ {
		end := start
		for end < len(runes) && combiningClass(runes[end]) != 0 {
			end++
		}
		slices.SortStableFunc(runes[start:end], func(a, b rune) int { return cmp.Compare(combiningClass(a), combiningClass(b)) })
		start = end
	}
	return runes
}

// compose is the canonical composition of the same annex.
func compose(runes []rune) string {
	var out []rune
	starter := -1
	for _, r := range runes {
		last := len(out) - 1
		if starter >= 0 && (starter == last || combiningClass(out[last]) < combiningClass(r)) {
			if pair := []rune(norm.NFC.String(string(out[starter]) + string(r))); len(pair) == 1 {
				out[starter] = pair[0]
				continue
			}
		}
		if combiningClass(r) == 0 {
			starter = len(out)
		}
		out = append(out, r)
	}
	return string(out)
}
