package drift

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// weakening is one way in which settings check less than earlier ones. Waivers store
// key and now, so now says nothing of the earlier settings but what they demanded.
type weakening struct{ key, was, now, effect, firm string }

type scale struct{ found []weakening }

func (s *scale) when(weaker bool, key, was, now, effect string) {
	if weaker {
		s.found = append(s.found, weakening{key: key, was: was, now: now, effect: effect})
	}
}

// gained finds the items of a list of exceptions that no earlier item covers.
func gained[T any](s *scale, key string, was, now []T, covers func(old, item T) bool, effect string) {
	for _, item := range now {
		covered := slices.ContainsFunc(was, func(old T) bool { return covers(old, item) })
		s.when(!covered, key, fmt.Sprintf("without %#v", item), fmt.Sprintf("has %#v", item), effect)
	}
}

// lost finds the items that a list of demands no longer has.
func (s *scale) lost(key string, was, now []string, effect string) {
	for _, item := range was {
		s.when(!slices.Contains(now, item), key, fmt.Sprintf("with %q", item), fmt.Sprintf("lacks %q", item), effect)
	}
}

func equal[T comparable](a, b T) bool { return a == b }

// pointerCovers reports whether ignoring old leaves out all that ignoring item does.
func pointerCovers(old, item string) bool {
	a, b := strings.Split(old, "/"), strings.Split(item, "/")
	return len(a) <= len(b) && slices.EqualFunc(a, b[:len(a)], func(x, y string) bool { return x == y || x == "*" })
}

// globCovers reports whether wide surely matches all that narrow does. A * in wide
// takes any pattern in narrow as text, which no other wildcard could.
func globCovers(match func(glob, name string) bool) func(wide, narrow string) bool {
	return func(wide, narrow string) bool {
		return wide == narrow || !strings.ContainsAny(wide, `?[{\`) && !strings.Contains(narrow, "**") &&
			!strings.ContainsAny(narrow, `[{\`) && match(wide, narrow)
	}
}

func weakenings(was, now *manifest.Settings, tagBefore func(a, b string) bool) []weakening {
	var s scale
	s.decoder(&was.Decoder, &now.Decoder)
	if old, rt := was.Roundtrip, now.Roundtrip; old != nil && rt == nil {
		s.when(true, "roundtrip", "set", "is gone", "nothing checks that rewriting a fixture preserves it")
	} else if old != nil {
		s.when(old.Compare == manifest.CompareBytes && rt.Compare != old.Compare, "roundtrip.compare", `= "bytes"`, `= "values"`, "a rewritten fixture may now have other bytes")
		gained(&s, "roundtrip.ignore", old.Ignore, rt.Ignore, pointerCovers, "a round trip may now change that part of a value")
	}
	s.lost("policy.require_features", was.Policy.RequireFeatures, now.Policy.RequireFeatures, "the feature needs no witness any more")
	const uncovered = "some releases need no fixture any more"
	if old, cover := was.Policy.CoverReleases, now.Policy.CoverReleases; old != nil && cover == nil {
		s.when(true, "policy.cover_releases", "set", "is gone", uncovered)
	} else if old != nil {
		s.when(!globCovers(git.MatchTag)(cover.Tags, old.Tags), "policy.cover_releases", fmt.Sprintf("with tags = %q", old.Tags), fmt.Sprintf("has tags = %q", cover.Tags), uncovered)
		later := cover.Since != old.Since && cover.Since != "" && (old.Since == "" || !tagBefore(cover.Since, old.Since))
		s.when(later, "policy.cover_releases", fmt.Sprintf("with since = %q", old.Since), fmt.Sprintf("has since = %q", cover.Since), uncovered)
	}
	for _, name := range slices.Sorted(maps.Keys(now.Areas)) {
		for _, oldName := range slices.Sorted(maps.Keys(was.Areas)) {
			if overlap(name, oldName) {
				s.area("areas."+name, was.Areas[oldName], now.Areas[name])
			}
		}
	}
	return s.found
}

func (s *scale) decoder(was, now *manifest.Decoder) {
	s.when(was.Values != manifest.ValuesIgnore && now.Values == manifest.ValuesIgnore,
		"decoder.values", fmt.Sprintf("= %q", was.Values), `= "ignore"`, "a fixture may now decode to anything")
	s.when(was.Messages != manifest.MessagesIgnore && now.Messages == manifest.MessagesIgnore,
		"decoder.messages", fmt.Sprintf("= %q", was.Messages), `= "ignore"`, "a refusal may now say anything")
	if was.Values != manifest.ValuesIgnore {
		gained(s, "decoder.ignore", was.Ignore, now.Ignore, pointerCovers, "that part of a value may now change unseen")
	}
	if now.Protocol == manifest.Exec {
		const masked = "a crash may now pass for a refusal"
		gained(s, "decoder.refusal_exit_codes", was.RefusalExitCodes, now.RefusalExitCodes, equal, masked)
		s.when(was.CrashPatterns == nil && now.CrashPatterns != nil, "decoder.crash_patterns", "unset", "lacks the built-in patterns", masked)
		s.lost("decoder.crash_patterns", was.CrashPatterns, now.CrashPatterns, masked)
	}
}

func (s *scale) area(key string, was, now manifest.Area) {
	if was.Permanent && !now.Permanent {
		s.found = append(s.found, weakening{key + ".permanent", "= true", "= false", "its verdicts could now change", "a permanent area stays permanent"})
	}
	s.when(was.SoleWitness && !now.SoleWitness, key+".sole_witness", "= true", "= false", "the area now admits fixtures that show nothing new")
	excludes := func(glob, name string) bool { return manifest.Area{Exclude: []string{glob}}.Excludes(name) }
	gained(s, key+".exclude", was.Exclude, now.Exclude, globCovers(excludes), "such files may now lie in the area without an entry")
}
