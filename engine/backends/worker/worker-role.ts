/** Whether this thread is a backend's worker, which loads users' modules only for their definitions. */
export const workerRole = { isWorker: false };
