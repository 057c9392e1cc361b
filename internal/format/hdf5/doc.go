// Package hdf5 reads and writes HDF5 files without the C library, following
// the HDF5 File Format Specification, version 3.0
// (https://support.hdfgroup.org/documentation/hdf5/latest/_f_m_t3.html).
//
// [Open] reads every version of groups, attributes and chunk indexes. It
// refuses, naming the element, data that lie in other files (external links,
// external storage, virtual datasets) and filters that it does not know.
//
// [Writer] writes the subset that AnnData needs, in the format of HDF5 1.8.
//
// The parsers report a damaged file by panicking with a private error type,
// which every entry point turns back into an error, as encoding/gob does.
package hdf5
