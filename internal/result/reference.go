package result

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/scmosaic/scmosaic/internal/fault"
)

// Reference identifies the integration in which a result's cells were placed by map.
type Reference struct {
	// Path leads from the result's folder to the integration's, so the two can move together.
	Path string `json:"path"`
	// Model is the SHA-256 of its [ModelFile]. A later integration in the same folder has another space.
	Model string `json:"model_sha256"`
	// Label names the most telling of the columns that the cells took from it.
	Label string `json:"label"`
}

// AsReference describes r for mapped cells that will be in dir.
func (r *Result) AsReference(dir, label string) (*Reference, error) {
	digest, err := r.modelDigest()
	path := absolute(r.Dir)
	if relative, err := filepath.Rel(absolute(dir), path); err == nil {
		path = relative
	}
	return &Reference{filepath.ToSlash(path), digest, label}, err
}

// OpenReference opens the integration of mapped cells, in dir or, for "", where it was. The caller must close it.
func (r *Result) OpenReference(ctx context.Context, dir string) (*Result, error) {
	if r.Run.Reference == nil {
		return nil, fault.Inputf("%s is an integration; --reference applies only to the cells that scmosaic map placed", r.Dir)
	}
	if dir == "" && !Is(r.referenceDir()) {
		return nil, fault.Inputf("the cells of %s were mapped to %s, which is no longer there; say where it is with scmosaic impute --reference", r.Dir, r.referenceDir())
	}
	reference, err := Open(ctx, cmp.Or(dir, r.referenceDir()))
	if err != nil {
		return nil, err
	}
	digest, err := reference.modelDigest()
	if err == nil && digest != r.Run.Reference.Model {
		err = fault.Inputf("%s is not the integration that the cells of %s were mapped to, or has been run again since; map them again", reference.Dir, r.Dir)
	}
	if err != nil {
		return nil, errors.Join(err, reference.Close())
	}
	return reference, nil
}

func (r *Result) referenceDir() string {
	path := filepath.FromSlash(r.Run.Reference.Path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(absolute(r.Dir), path)
}

func (r *Result) modelDigest() (string, error) {
	file, err := os.Open(r.Path(ModelFile))
	if err != nil {
		return "", fault.Input(err)
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, file.Close())
}

// absolute resolves a path as far as it can.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		path = full
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}
