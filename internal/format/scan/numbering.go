package scan

// Numbering gives numbers to names in the order in which they first come. Its zero value is ready for use.
type Numbering struct {
	Names   []string
	numbers map[string]int32
}

// Find returns the number of a name, or -1.
func (n *Numbering) Find(name []byte) int32 {
	if number, found := n.numbers[string(name)]; found {
		return number
	}
	return -1
}

// Add returns the number of a name, which is the next one if the name is new.
func (n *Numbering) Add(name []byte) int32 {
	number := n.Find(name)
	if number < 0 {
		if n.numbers == nil {
			n.numbers = map[string]int32{}
		}
		number, n.Names = int32(len(n.Names)), append(n.Names, string(name))
		n.numbers[n.Names[number]] = number
	}
	return number
}
