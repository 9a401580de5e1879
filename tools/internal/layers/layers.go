// Package layers is a Gazelle extension for this repository alone. It makes
// Bazel enforce that imports run one way: tools, verifier, corpus, and the
// decoder's contract package.
//
// Gazelle makes every importable Go library public. This narrows each to one of
// the package groups in the root BUILD file, which leave out the layers below.
package layers

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/language"
)

type layers struct{ language.BaseLang }

// NewLanguage returns the extension. It must come after Gazelle's own for Go.
func NewLanguage() language.Language { return &layers{} }

func (*layers) Name() string { return "layers" }

func (*layers) GenerateRules(args language.GenerateArgs) language.GenerateResult {
	module, below, _ := strings.Cut(args.Rel, "/")
	group := "//:may_import_" + module
	switch {
	case module == "decoder" && below != "":
		group = "//:may_import_reference_decoders"
	case module != "corpus" && module != "verifier" && module != "tools":
		return language.GenerateResult{}
	}
	for _, r := range args.OtherGen {
		if r.Kind() == "go_library" && slices.Contains(r.AttrStrings("visibility"), "//visibility:public") {
			r.SetAttr("visibility", []string{group})
		}
	}
	return language.GenerateResult{}
}
