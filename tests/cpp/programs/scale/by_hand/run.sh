factor=$(python3 gen_data.py)
./main $factor
