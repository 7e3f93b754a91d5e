// SPDX-License-Identifier: GPL-2.0-or-later
namespace geometry
{
struct Box {
	int width;
	__attribute__((noipa)) int area(int height)
	{
		return width * height;
	}
};

template <typename T> __attribute__((noipa)) T twice(T value)
{
	return value + value;
}
}

int main()
{
	geometry::Box box = { 6 };

	return geometry::twice<long>(box.area(7)) != 84;
}
