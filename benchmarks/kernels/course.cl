// The kernels of course.cu, line for line. OpenCL 1.2 has no shuffles.

kernel void add(global const float* a, global const float* b, global float* c, int n) {
  int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  if (i < n) c[i] = a[i] + b[i];
}

kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
  local float left[16][16], right[16][16];
  int x = get_local_id(0), y = get_local_id(1);
  int row = get_group_id(1) * 16 + y, column = get_group_id(0) * 16 + x;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void reduce(global const float* a, global const float* b, global float* c, int n) {
  local float part[256];
  int t = get_local_id(0), i = get_group_id(0) * get_local_size(0) + t;
  part[t] = i < n ? a[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) c[get_group_id(0)] = part[0];
}

kernel void stencil(global const float* a, global const float* b, global float* c, int n) {
  int x = get_group_id(0) * get_local_size(0) + get_local_id(0);
  int y = get_group_id(1) * get_local_size(1) + get_local_id(1);
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    int i = y * n + x;
    c[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]) - a[i];
  }
}

// Kogge and Stone's inclusive scan of each block.
kernel void scan(global const float* a, global const float* b, global float* c, int n) {
  local float part[256];
  int t = get_local_id(0), i = get_group_id(0) * get_local_size(0) + t;
  part[t] = i < n ? a[i] : 0;
  for (int step = 1; step < get_local_size(0); step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    float before = 0;
    if (t >= step) before = part[t - step];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t >= step) part[t] += before;
  }
  if (i < n) c[i] = part[t];
}

kernel void transpose(global const float* a, global const float* b, global float* c, int n) {
  local float tile[32][33];
  int x = get_local_id(0), y = get_local_id(1);
  int left = get_group_id(0) * 32, top = get_group_id(1) * 32;
  for (int j = 0; j < 32; j += 8) tile[y + j][x] = a[(top + y + j) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = 0; j < 32; j += 8) c[(left + y + j) * n + top + x] = tile[x][y + j];
}

// A block computes 64 x 64 elements, and each thread 4 x 4 of them.
kernel void register_matmul(global const float* a, global const float* b, global float* c, int n) {
  local float left[64][16], right[16][64];
  int x = get_local_id(0), y = get_local_id(1);
  int row = get_group_id(1) * 64, column = get_group_id(0) * 64;
  float sum[4][4] = {{0}};
  for (int start = 0; start < n; start += 16) {
    for (int j = 0; j < 64; j += 16) {
      left[y + j][x] = a[(row + y + j) * n + start + x];
      right[y][x + j] = b[(start + y) * n + column + x + j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) {
      float from_left[4], from_right[4];
      for (int i = 0; i < 4; ++i) from_left[i] = left[y * 4 + i][k];
      for (int j = 0; j < 4; ++j) from_right[j] = right[k][x * 4 + j];
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) sum[i][j] += from_left[i] * from_right[j];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) c[(row + y * 4 + i) * n + column + x * 4 + j] = sum[i][j];
  }
}

// One block for each row of n elements.
kernel void softmax(global const float* a, global const float* b, global float* c, int n) {
  local float part[256];
  int t = get_local_id(0);
  a += get_group_id(0) * n, c += get_group_id(0) * n;
  float largest = -INFINITY;
  for (int i = t; i < n; i += get_local_size(0)) largest = fmax(largest, a[i]);
  part[t] = largest;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (t < step) part[t] = fmax(part[t], part[t + step]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  largest = part[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int i = t; i < n; i += get_local_size(0)) sum += c[i] = exp(a[i] - largest);
  part[t] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = t; i < n; i += get_local_size(0)) c[i] /= part[0];
}
