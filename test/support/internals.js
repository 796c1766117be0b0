// Access to a Column's private state, for the tests of its layout.
import { Column } from 'lanepack';

export const getSlices = (column) => Column.getData(column).slices;

export const getRowGroupLengths = (column) => getSlices(column).map(({ start, end }) => end - start);

/** The root array of the first row group. */
export const getRootArray = (column) => getSlices(column)[0].view.array;
