export ROWS=2 FIRST=2 UNUSED=1
factor=$(python3 gen_data.py)
./main $factor
