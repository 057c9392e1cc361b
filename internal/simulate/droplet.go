package simulate

import (
	"math/rand/v2"
	"slices"

	"github.com/scmosaic/scmosaic/internal/linalg"
	"github.com/scmosaic/scmosaic/internal/mosaic"
)

// cell is the hidden state that all of a cell's modalities reflect.
type cell struct {
	kind     int
	activity activity
	dying    bool
}

// droplet holds one cell, or two for a doublet.
type droplet []cell

// drawDroplets fills a batch's droplets, with type shares that vary from donor to donor.
func drawDroplets(rng *rand.Rand, design Design, batch Batch) []droplet {
	var bounds []float64
	total := 0.0
	for _, kind := range cellTypes {
		if !slices.Contains(batch.Lacks, kind.name) && (batch.Treated || kind.name != TreatedOnly) {
			total += kind.share * logNormal(rng, 0.15)
		}
		bounds = append(bounds, total)
	}
	draw := func() cell {
		at := total * rng.Float64()
		c := drawCell(rng, slices.IndexFunc(bounds, func(bound float64) bool { return bound > at }), batch.Treated)
		if design.Transitional > 0 && rng.Float64() < design.Transitional {
			c.lean(rng, batch.Treated)
		}
		return c
	}
	droplets := make([]droplet, batch.Cells)
	for i := range droplets {
		droplets[i] = droplet{draw()}
		switch chance := rng.Float64(); {
		case chance < design.Doublets:
			droplets[i] = append(droplets[i], draw())
		case chance < design.Doublets+design.Dying:
			droplets[i][0].dying = true
			droplets[i][0].activity[mitochondria] = 12 * logNormal(rng, 0.3)
		}
	}
	return droplets
}

func drawCell(rng *rand.Rand, kind int, treated bool) cell {
	c := cell{kind: kind}
	from, to, along := cellTypes[kind].from, cellTypes[kind].to, rng.Float64()
	for p := range c.activity {
		c.activity[p] = (from[p] + along*(to[p]-from[p])) * logNormal(rng, 0.15)
	}
	c.activity[mitochondria] = 0.3 * rng.ExpFloat64()
	if treated {
		c.activity[interferon] = logNormal(rng, 0.3)
	}
	return c
}

// lean moves a cell up to half of the way towards a cell of a related type, if it has one.
func (c *cell) lean(rng *rand.Rand, treated bool) {
	names := relatives[cellTypes[c.kind].name]
	if names == nil {
		return
	}
	name := names[rng.IntN(len(names))]
	other := drawCell(rng, slices.IndexFunc(cellTypes, func(kind cellType) bool { return kind.name == name }), treated)
	way := min(rng.Float64(), rng.Float64()) / 2
	for p := range c.activity {
		c.activity[p] += way * (other.activity[p] - c.activity[p])
	}
}

// measure draws one batch's counts. Features that are not measured get none.
func (a *assay) measure(rng *rand.Rand, droplets []droplet, measured []bool) *linalg.CSR {
	efficiency := make([]float64, len(a.features))
	for i := range efficiency {
		if measured[i] {
			efficiency[i] = logNormal(rng, a.batchNoise)
		}
	}
	depth := a.depth * logNormal(rng, 0.2)
	counts := &linalg.CSR{}
	counts.Reset(len(a.features))
	rates, own := make([]float64, len(a.features)), make([]float64, len(a.features))
	for _, d := range droplets {
		clear(rates)
		for _, c := range d {
			total := a.profile(own, rng, c, efficiency)
			scale := depth * a.yield(c) * logNormal(rng, 0.3) / total
			for i, rate := range own {
				rates[i] += scale * rate
			}
		}
		appendPoisson(counts, rng, rates)
	}
	return counts
}

// modules is the number of groups of features that fluctuate together, whatever the cell's
// type. It makes counts more dispersed than Poisson's, as real ones are.
const modules = 61

// profile sets a cell's relative rates and returns their sum.
func (a *assay) profile(rates []float64, rng *rand.Rand, c cell, efficiency []float64) (total float64) {
	var fluctuation [modules]float64
	for i := range fluctuation {
		fluctuation[i] = logNormal(rng, 0.2)
	}
	for i := range a.features {
		f := &a.features[i]
		rates[i] = (f.base + f.induced*c.activity[f.programme]) * efficiency[i] * fluctuation[i%modules]
		total += rates[i]
	}
	return total
}

// yield is the amount of material that a cell gives, relative to a typical one.
func (a *assay) yield(c cell) float64 {
	switch {
	case a.modality != mosaic.RNA:
		return 1
	case c.dying:
		return 0.35 * cellTypes[c.kind].size
	default:
		return cellTypes[c.kind].size
	}
}

// appendPoisson adds a row of independent Poisson counts. It lays the rates end to end and
// counts the events of a unit-rate process in each, at one random number an event.
func appendPoisson(counts *linalg.CSR, rng *rand.Rand, rates []float64) {
	next := rng.ExpFloat64()
	for column, rate := range rates {
		events := float32(0)
		for ; next < rate; next += rng.ExpFloat64() {
			events++
		}
		if next -= rate; events > 0 {
			counts.Add(int32(column), events)
		}
	}
	counts.EndRow()
}
